package unresolved

import _ "example.com/m/absent"
