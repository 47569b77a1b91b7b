package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// funcFlag is a flag that hands each of its values to a function.
type funcFlag func(string) error

func (f funcFlag) Set(text string) error { return f(text) }
func (funcFlag) String() string          { return "" }
func (funcFlag) Type() string            { return "value" }

// sizeFlag reads a size such as 500MB or 1GiB.
func sizeFlag(target *int64) funcFlag {
	return func(text string) error {
		n, err := humanize.ParseBytes(text)
		if err != nil || n == 0 || n > math.MaxInt64 {
			return errors.New("expected a size such as 500MB")
		}
		*target = int64(n)
		return nil
	}
}

// countFlag reads a whole number that is at least low, and hands it to set.
func countFlag(low int64, set func(int64)) funcFlag {
	return func(text string) error {
		n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		if err != nil || n < low {
			return errors.New("expected a whole number, " + strconv.FormatInt(low, 10) + " or more")
		}
		set(n)
		return nil
	}
}

// pairFlag reads NAME=VALUE into a map. form is how the flag's help writes the pair.
func pairFlag(target *map[string]string, form string) funcFlag {
	return func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return errors.New("expected " + form)
		}
		if *target == nil {
			*target = map[string]string{}
		}
		(*target)[name] = value
		return nil
	}
}

// pairsFlag is pairFlag for several pairs in one value, such as a=int32,b=decimal(9,2).
func pairsFlag(target *map[string]string, form string) funcFlag {
	return eachItem('=', pairFlag(target, form))
}

// eachItem splits a value at the commas that end a pair, such as NAME=VALUE or NAME:TYPE.
func eachItem(separator rune, set funcFlag) funcFlag {
	return func(text string) error {
		start, depth, inValue := 0, 0, false
		for i, r := range text {
			switch {
			case r == separator:
				inValue = true
			case inValue && (r == '(' || r == '<'):
				depth++
			case inValue && (r == ')' || r == '>'):
				depth--
			case inValue && r == ',' && depth == 0:
				if err := set(strings.TrimSpace(text[start:i])); err != nil {
					return err
				}
				start, inValue = i+1, false
			}
		}
		return set(strings.TrimSpace(text[start:]))
	}
}

// delimiterFlag reads a separator, with the spellings of a tab that are easy to type.
func delimiterFlag(target *string) funcFlag {
	return func(text string) error {
		if text == `\t` || strings.EqualFold(text, "tab") {
			text = "\t"
		}
		if text == "" {
			return errors.New("expected a character")
		}
		*target = text
		return nil
	}
}

// durationFlag reads a time such as 500ms or 2m, or a number of seconds.
func durationFlag(target *time.Duration) funcFlag {
	return func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if *target, err = time.ParseDuration(text); err != nil || *target <= 0 {
			return errors.New("expected a time such as 10s or 500ms")
		}
		return nil
	}
}

// whereFlag reads a condition. Rows must meet all that are given.
func whereFlag(target *string) funcFlag {
	return func(text string) error {
		if *target == "" || text == "" {
			*target += text
		} else {
			*target = "(" + *target + ") AND (" + text + ")"
		}
		return nil
	}
}
