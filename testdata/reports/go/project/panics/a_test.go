package panics

import "testing"

func TestFirst(t *testing.T) {}

func TestPanics(t *testing.T) { panic("now") }

func TestNeverRuns(t *testing.T) {}
