# Runs RSpec or minitest, and writes the JUnit report that neither can write without another gem.
# Arguments: `rspec` or `minitest`, the path of the report, and the test files.
runner, path = ARGV.shift(2)
cases = []
text = ->(it) { it.to_s.dup.force_encoding("UTF-8").scrub.gsub(/[\x00-\x08\x0b-\x1f]/, " ") }
add = lambda do |file, group, name, tag, detail|
  values = { file: file, classname: group, name: name }
  attributes = values.map { |key, value| "#{key}=#{text[value].encode(xml: :attr)}" }.join(" ")
  cause = tag && "<#{tag}>#{text[detail].encode(xml: :text)}</#{tag}>"
  cases << "<testcase #{attributes}>#{cause}</testcase>"
end
write = -> { File.write(path, "<testsuite>\n#{cases.join("\n")}\n</testsuite>\n") }
describe = ->(error) { "#{error.class}: #{error.message}" }

if runner == "rspec"
  require "rspec/core"
  code = RSpec::Core::Runner.run(ARGV.empty? ? ["spec"] : ARGV)
  RSpec.configuration.reporter.examples.each do |example|
    result = example.execution_result
    tag = { passed: nil, failed: "failure" }.fetch(result.status, "skipped")
    detail = result.exception ? describe[result.exception] : result.pending_message
    file = example.example_group.parent_groups.last.metadata[:file_path]
    add[file, "", example.full_description, tag, detail]
  end
  write.call
  exit code
end

require "minitest/autorun"
Minitest::CompositeReporter.prepend(Module.new do
  define_method(:record) do |result|
    tag = result.skipped? ? "skipped" : ("failure" unless result.passed?)
    detail = result.failures.map(&describe).join("\n")
    add[result.source_location.first, result.klass, result.name, tag, detail]
    super(result)
  end
  define_method(:report) do
    write.call
    super()
  end
end)
files = ARGV.empty? ? Dir["{test,spec}/**/{*_test,test_*,*_spec}.rb"] : ARGV.shift(ARGV.size)
files.each { |file| require File.expand_path(file) }
