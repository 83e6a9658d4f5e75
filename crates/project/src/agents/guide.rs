//! The lines that accord adds to AGENTS.md, between two markers.

use super::block::Block;

pub(super) const FILE: &str = "AGENTS.md";
pub(super) const BLOCK: Block =
    Block { begin: "<!-- accord:begin 1 -->", end: "<!-- accord:end -->" };

/// What an agent needs to know about accord, in Markdown.
pub const GUIDE: &str = "\
## accord

accord refuses a merge until the work matches its spec and wishes. Use its MCP tools or commands.

- Before you start, read the spec and its binding rules: `accord status`, `accord spec show SLUG`.
- Before you edit a file, see what must keep holding: `accord status PATH`.
- Name each new test after its criterion, as in `test_ac_001_locks`; `accord prove` cites it.
- For a wish that no criterion covers, say truthfully how it stands: `accord expect set ID WISH \
                         met|partial|missed --reason TEXT`.
- Before you say that you are done, run `accord prove` and `accord gate`, and follow each help \
                         line.
- Only a person approves, waives, accepts, allows, overrides, retires or resolves. Ask for it; for \
                         an approval, call `request_approval`.
- Never drop or reword a criterion or wish, or loosen `accord.toml`, to get a pass.
";
