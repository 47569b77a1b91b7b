package ddl

import "github.com/inlay/inlay/internal/column"

// ForSpark returns t, or if Spark refuses it in Parquet, the nearest type that it reads.
func ForSpark(t column.Type) column.Type {
	switch {
	case t.Logical == column.Timestamp && t.Unit == column.Nanos:
		return column.TimestampType(column.Micros, t.UTC)
	case t.Logical == column.Float16:
		return column.FloatType
	case t.Logical == column.Time, t.Logical == column.UUID, t.Logical == column.Interval, t.Precision > mostDigits:
		return column.StringType
	}
	return t
}

// ForHive2 is ForSpark for Hive 2, which reads timestamps only as INT96 and decimals only as bytes.
func ForHive2(t column.Type) column.Type {
	const fewestDigitsInBytes = 19
	switch {
	case t.Logical == column.Timestamp:
		return column.Int96Type
	case t.Logical == column.Decimal && t.Physical < column.ByteArray:
		return column.DecimalType(fewestDigitsInBytes, t.Scale)
	case t.Unsigned && t.Bits == 32:
		return column.Int64Type
	case t.Unsigned && t.Bits == 64:
		return column.DecimalType(20, 0)
	}
	return ForSpark(t)
}
