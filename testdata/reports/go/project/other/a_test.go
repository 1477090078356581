package other

import "testing"

func TestSame(t *testing.T) {}
