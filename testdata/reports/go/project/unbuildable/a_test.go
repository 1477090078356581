package unbuildable

import "testing"

func TestNeverRuns(t *testing.T) { absent() }
