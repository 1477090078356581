package bench

import "testing"

func TestFirst(t *testing.T) {}

func BenchmarkLoop(b *testing.B) {}
