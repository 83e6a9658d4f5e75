{% if is_new %}
# The scenarios of {{ spec }}.
{% endif %}
{% for test in tests %}


def {{ test.name }}():
{% for step in test.steps %}
    # {{ step }}
{% endfor %}
    raise NotImplementedError("{{ test.id }} has no test yet")
{% endfor %}
