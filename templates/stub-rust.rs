{% if is_new %}
//! The scenarios of `{{ spec }}`.
{% endif %}
{% for test in tests %}

#[test]
fn {{ test.name }}() {
{% for step in test.steps %}
    // {{ step }}
{% endfor %}
    todo!("{{ test.id }} has no test yet");
}
{% endfor %}
