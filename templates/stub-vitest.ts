{% if is_new %}
// The scenarios of {{ spec }}.
{% endif %}
{% if needs_import %}

import { test } from "vitest";
{% endif %}
{% for test in tests %}

{{ function }}("{{ test.name }}", () => {
{% for step in test.steps %}
  // {{ step }}
{% endfor %}
  throw new Error("{{ test.id }} has no test yet");
});
{% endfor %}
