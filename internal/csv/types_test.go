package csv

import (
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/textin"
)

func TestCodesStayText(t *testing.T) {
	for _, e := range []example{
		oneColumn("0042|0917", "string", "same", ""),
		oneColumn("1|2|3|0042", "string", "same", `"0042" on line 5`),
		oneColumn("1|007", "int32", "1|7", "lose their zeros").with(textin.Options{Types: fieldsFrom(t, "v int32")}),
		oneColumn("0|0.5|-0.25", "double", "0.0|0.5|-0.25", ""),
		oneColumn("+4930123456|+14155550100", "string", "same", "may be codes"),
		oneColumn("+5|-3", "int64", "5|-3", ""),
		oneColumn("12E3|45E1|123", "string", "same", "may be codes"),
		oneColumn("612 345 678|699 111 222", "string", "same", "may be codes"),
		oneColumn("12.345.678|1.234.567", "string", "same", "may be codes"),
		oneColumn("1.2.3|10.11.12|2024.1.5", "string", "same", ""),
		oneColumn("192.168.100.200", "string", "same", ""),
		oneColumn("0x1F|1_000|1d|1f|555-0100|12-10-4567|12:30|1/2", "string", "same", ""),
		oneColumn("3.9|3.10|3.11", "string", "same", "versions"),
		oneColumn("1.10|2.25|1.50", "double", "1.1|2.25|1.5", ""),
		oneColumn("1.10|2.5|3", "double", "1.1|2.5|3.0", ""),
		oneColumn("20240131|20240201", "int64", "same", ""),
		{text: "app_version,conversion\n1.20,1.20\n1.2,1.2\n", types: "app_version string, conversion double", rows: "1.20|1.2; 1.2|1.2", says: "versions"},
	} {
		e.check(t)
	}
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	huge := strings.Repeat("9", 39)
	for _, e := range []example{
		oneColumn("1|2|2.5", "double", "1.0|2.0|2.5", ""),
		oneColumn("1|1.50|2|many", "string", "same", `"many" on line 5`),
		oneColumn("5||9007199254740993|-9223372036854775808", "int64", "5|∅|9007199254740993|-9223372036854775808", ""),
		oneColumn("1|123456789012345678901", "decimal(38,0)", "same", "decimals"),
		oneColumn("0.5|100000000000000000000", "decimal(38,1)", "0.5|100000000000000000000.0", "decimals"),
		oneColumn("9007199254740993|1|0.5", "decimal(38,1)", "9007199254740993.0|1.0|0.5", "decimals"),
		oneColumn("1|"+huge, "string", "same", "every digit"),
		oneColumn("0.1|2.5e-7|1E+3|NaN|-inf|0.30000000000000004", "double", "0.1|2.5e-7|1000.0|NaN|-inf|0.30000000000000004", ""),
		oneColumn("0.125|12345678901234567.89", "decimal(38,3)", "0.125|12345678901234567.890", "decimals"),
		oneColumn(" 1|2 |−3", "int64", "1|2|-3", ""),
		{text: "v\n−17.25\n", types: "v double", rows: "-17.25", options: textin.Options{Schema: column.NewSchema(fieldsFrom(t, "v double"))}},
		oneColumn("123456789012345678.91", "decimal(22,2)", "same", "").with(textin.Options{Types: fieldsFrom(t, "v decimal(22,2)")}),
		oneColumn("3.3333333333333333333333", "double", "3.3333333333333335", "").with(textin.Options{Types: fieldsFrom(t, "V double")}),
		{text: "v\n1\n123456789012345678.91\n", says: `line 3, column "v": cannot read "123456789012345678.91" as decimal(19,2): it is out of range`,
			options: textin.Options{Types: fieldsFrom(t, "v decimal(19,2)")}},
		{text: "v\n9007199254740993\n", says: "more digits", options: textin.Options{Types: fieldsFrom(t, "v double"), Exact: true}},
	} {
		e.check(t)
	}
}

func TestMissingValues(t *testing.T) {
	for _, e := range []example{
		oneColumn("FR|NA|NO", "string", "same", ""),
		oneColumn("NA|NULL", "string", "same", ""),
		oneColumn(`NA|1|N/A|NULL|\N`, "int64", "∅|1|∅|∅|∅", "read as NULL"),
		oneColumn("TRUE|NA|false", "bool", "true|∅|false", "read as NULL"),
		oneColumn("NA|2024-01-31", "date", "∅|2024-01-31", "read as NULL"),
		oneColumn(`x||""`, "string", "x|∅|", ""),
		oneColumn(`"1"|""`, "int64", "1|∅", ""),
		oneColumn("|", "null", "∅|∅", ""),
		oneColumn("-999|5|?", "int64", "∅|5|∅", "").with(textin.Options{Nulls: []string{"-999", "?"}}),
		oneColumn("FR|NA", "string", "FR|∅", "").with(textin.Options{Nulls: []string{"NA"}}),
		{text: "v\n1\n\n\n2\n", types: "v int64", rows: "1; ∅; ∅; 2"},
		{text: "v\r\n\r\n1\r\n\r\n", types: "v int64", rows: "∅; 1", says: "1 empty row below"},
		{text: "a,b\n1,2\n,\n3,4\n", types: "a int64, b int64", rows: "1|2; ∅|∅; 3|4"},
		{text: "a,b\n1,2\n,\n", types: "a int32, b string", rows: "1|2; ∅|∅",
			options: textin.Options{Schema: column.NewSchema(fieldsFrom(t, "a int32", "b string"))}},
		{text: "a,b\n1,2\n,3\n", says: `line 3, column "a": the value is missing`, options: textin.Options{Types: fieldsFrom(t, "a int64 not null")}},
	} {
		e.check(t)
	}
}

func TestDates(t *testing.T) {
	format := func(pattern string) textin.Options { return textin.Options{DateFormat: pattern} }
	for _, e := range []example{
		oneColumn("03/04/2024|25/06/2024", "date", "2024-04-03|2024-06-25", "day first"),
		oneColumn("3/4/2024|6/25/2024", "date", "2024-03-04|2024-06-25", "month first"),
		oneColumn("25/06/2024|06/25/2024|06/26/2024", "string", "same", "line 3"),
		oneColumn("31.01.2024", "date", "2024-01-31", "day first"),
		oneColumn("31 Jan 2024|1-FEB-2024|March 4, 2024|2024/6/25", "date", "2024-01-31|2024-02-01|2024-03-04|2024-06-25", ""),
		oneColumn("03/04/2024|05/06/2024", "string", "same", "--date-format"),
		oneColumn("1/31/24", "string", "same", "--date-format"),
		oneColumn("2024-02-28|2024-02-29|2024-02-30", "string", "same", "line 4"),
		oneColumn("03/04/2024|3/4/2024 9:05", "timestamp(us)", "2024-03-04T00:00:00|2024-03-04T09:05:00", "").with(format("%m/%d/%Y")),
		oneColumn("20240131", "date", "2024-01-31", "").with(format("%Y%m%d")),
		oneColumn("Wed 31-Jan-69 12.05am", "timestamp(us)", "1969-01-31T00:05:00", "").with(format("%a %d-%b-%y %I.%M%p")),
		oneColumn("1/31/2024 1:02:03 PM", "timestamp(us)", "2024-01-31T13:02:03", "month first"),
		oneColumn("2024-01-31T10:00:00+02:00|2024-01-31T08:00:00Z", "timestamp(us,utc)", "2024-01-31T08:00:00Z|2024-01-31T08:00:00Z", ""),
		oneColumn("2024-01-31T10:00:00|2024-01-31T08:00:00Z", "string", "same", "time zone"),
		oneColumn("2024-01-31|2024-01-31 10:00:00.5", "timestamp(us)", "2024-01-31T00:00:00|2024-01-31T10:00:00.500000", ""),
		oneColumn("2024-01-31T10:00:00|2024-01-31T10:00:00.1234567", "timestamp(ns)", "2024-01-31T10:00:00|2024-01-31T10:00:00.123456700", "nanoseconds"),
		{text: "v\n03/04/2024\n", says: "--date-format", options: textin.Options{Types: fieldsFrom(t, "v date")}},
		{text: "v\n1\n", says: "unknown directive", options: format("%Y%m%Q")},
	} {
		e.check(t)
	}
}

func TestSpellingsOfNumbers(t *testing.T) {
	const types, rows = "a double, b int64", "1234.5|1200; 2.25|3"
	for _, e := range []example{
		{text: "a;b\n1.234,5;1.200\n2,25;3\n", types: types, rows: rows, says: "decimal comma"},
		{text: "a;b\n1\u00a0234,5;1 200\n2,25;3\n", types: types, rows: rows, says: "thousands"},
		{text: "a;b\n1'234.5;1'200\n2.25;3\n", types: types, rows: rows, says: "thousands"},
		{text: "a,b\n\"1,234.50\",\"1,200\"\n2.25,3\n", types: types, rows: rows, says: "thousands"},
		{text: "a;b\n1.234;x\n2.345;y\n", types: "a double, b string", rows: "1.234|x; 2.345|y", says: "--decimal-comma"},
		{text: "a\n1,234\n", types: "a double", rows: "1.234", options: textin.Options{DecimalComma: new(true)}},
		oneColumn("1,234|12,345", "string", "same", "--decimal-comma"),
		oneColumn("1,234|12,345", "int64", "1234|12345", "thousands").with(textin.Options{DecimalComma: new(false)}),
		oneColumn("1,234|1,234,567", "int64", "1234|1234567", "thousands"),
		oneColumn("1.234|2.345", "double", "same", ""),
		oneColumn("1.234|2.345|1.234,5", "double", "1234.0|2345.0|1234.5", "decimal comma"),
		oneColumn("1.5|2.5|3,5", "string", "same", "line 4"),
		oneColumn("$12|$3.50", "string", "same", `"$12" on line 2`),
		oneColumn("12 kg|3 kg", "string", "same", `"12 kg" on line 2`),
		oneColumn("kg|1|2", "string", "same", `"kg" on line 2`),
		oneColumn("1|2|Total", "string", "same", `"Total" on line 4`),
		oneColumn("1|2|(3)", "string", "same", `"(3)" on line 4`),
		{text: "v\n\"1,234\"\n", says: "--decimal-comma", options: textin.Options{Types: fieldsFrom(t, "v double")}},
	} {
		e.check(t)
	}
}
