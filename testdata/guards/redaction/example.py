from redactor import redact

assert redact("key: BEGIN\nEND", r"BEGIN\nEND") == "key: ***"
