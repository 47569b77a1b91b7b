package parse

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/render"
)

func TestInverseOfRender(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		for _, leaf := range columntest.RandomSchema(rng, 0).Leaves {
			write, read := render.Text(leaf.Type), For(leaf.Type)
			for range 30 {
				text := write(nil, columntest.RandomValue(rng, leaf.Type))
				value, err := read(nil, text)
				if err != nil || !bytes.Equal(write(nil, value), text) {
					t.Fatalf("%s as %s: %x, %v", text, leaf.Type, value, err)
				}
			}
		}
	}
}
