package column

import "unicode/utf8"

// ValidUTF8 reports whether all values of a varying width are UTF-8. It checks them
// as one text that is cut only between characters.
func (v *Values) ValidUTF8() bool {
	n := v.Len()
	if n == 0 {
		return true
	}
	data := v.Data[:v.Offsets[n]]
	for _, start := range v.Offsets[:n] {
		if int(start) < len(data) && !utf8.RuneStart(data[start]) {
			return false
		}
	}
	return utf8.Valid(data[v.Offsets[0]:])
}
