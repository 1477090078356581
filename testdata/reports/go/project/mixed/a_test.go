package mixed

import (
	"fmt"
	"testing"
)

func TestSame(t *testing.T) {
	fmt.Println(`{"Action":"pass","Package":"example.com/m/mixed","Test":"TestPrinted"}`)
	t.Fail()
}

func TestSkipped(t *testing.T) { t.Skip() }

func TestTable(t *testing.T) {
	for _, name := range []string{`#1 [a] "b" c\d 名前`, "twice", "twice", "bad"} {
		t.Run(name, func(t *testing.T) {
			if name == "bad" {
				t.Fail()
			}
		})
	}
}
