package adapt

import "github.com/inlay/inlay/internal/column"

// widest returns the narrowest type that holds the values of all the given ones, which differ.
// It looks at them all at once, as joining them in pairs would depend on their order.
func widest(types []column.Type) (column.Type, bool) {
	all := func(test func(column.Type) bool) bool {
		for _, t := range types {
			if !test(t) {
				return false
			}
		}
		return true
	}
	switch {
	case len(types) == 1:
		return types[0], true
	case all(column.Type.IsInteger):
		return widestInteger(types), true
	case all(isExact):
		return widestDecimal(types)
	case all(func(t column.Type) bool { return t.IsInteger() || t.IsFloat() }):
		return widestFloat(types), true
	case all(isMoment):
		return widestMoment(types)
	case all(func(t column.Type) bool { return t.Logical == column.Time && t.UTC == types[0].UTC }):
		return column.TimeType(finestUnit(types), types[0].UTC), true
	case all(column.Type.IsText):
		return column.StringType, true
	case all(func(t column.Type) bool { return t.IsText() || isBinary(t) }):
		return column.BinaryType, true
	}
	return column.Type{}, false
}

func isExact(t column.Type) bool { return t.IsInteger() || t.Logical == column.Decimal }

func isMoment(t column.Type) bool {
	return t.Logical == column.Timestamp || t.Logical == column.Date || t.Physical == column.Int96
}

func isBinary(t column.Type) bool {
	return t.Logical == column.None && (t.Physical == column.ByteArray || t.Physical == column.FixedLenByteArray)
}

func widestInteger(types []column.Type) column.Type {
	signed, unsigned := 0, 0
	for _, t := range types {
		if t.Unsigned {
			unsigned = max(unsigned, bitsOf(t))
		} else {
			signed = max(signed, bitsOf(t))
		}
	}
	switch {
	case signed == 0:
		return column.IntType(unsigned, true)
	case unsigned == 64:
		return column.DecimalType(20, 0)
	}
	return column.IntType(max(signed, 2*unsigned), false)
}

func widestDecimal(types []column.Type) (column.Type, bool) {
	whole, scale := 0, 0
	for _, t := range types {
		digits := t.Precision - t.Scale
		if t.IsInteger() {
			digits = map[int]int{8: 3, 16: 5, 32: 10, 64: 19}[bitsOf(t)]
			if t.Unsigned && digits == 19 {
				digits++
			}
		}
		whole, scale = max(whole, digits), max(scale, t.Scale)
	}
	return column.DecimalType(whole+scale, scale), whole+scale <= column.MaxPrecision
}

// widestFloat takes 64-bit integers as doubles. The cast refuses the rare one that would round.
func widestFloat(types []column.Type) column.Type {
	for _, t := range types {
		if t.Physical == column.Double || t.IsInteger() && bitsOf(t) > 16 {
			return column.DoubleType
		}
	}
	return column.FloatType
}

// widestMoment keeps instants and wall-clock readings apart. A date is a reading; INT96 may be either.
func widestMoment(types []column.Type) (column.Type, bool) {
	var utc, local bool
	for _, t := range types {
		utc, local = utc || t.UTC, local || !t.UTC && t.Physical != column.Int96
	}
	return column.TimestampType(finestUnit(types), utc), !utc || !local
}

// finestUnit counts INT96 as microseconds, which is what Spark and Hive put there, and which
// unlike nanoseconds reach the years 1 and 9999. The cast refuses a finer value.
func finestUnit(types []column.Type) (unit column.Unit) {
	for _, t := range types {
		if unit = max(unit, t.Unit); t.Physical == column.Int96 {
			unit = max(unit, column.Micros)
		}
	}
	return unit
}
