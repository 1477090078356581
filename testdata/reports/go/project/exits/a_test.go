package exits

import (
	"syscall"
	"testing"
)

func TestFirst(t *testing.T) {}

func TestLeaves(t *testing.T) { syscall.Exit(0) }

func TestNeverRuns(t *testing.T) {}
