package initpanics

import "testing"

func init() { panic("now") }

func TestNeverRuns(t *testing.T) {}
