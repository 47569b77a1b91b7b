package arrowio

import (
	"bytes"
	"context"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
)

// What an Arrow schema says beyond a column.Schema travels as Parquet stores it: as keys, one of which
// holds the schema. Package tablemeta then keeps it true through merges, renames and casts.

// keysOf describes a table that was read from Arrow, in the plain layouts that it has by now.
func keysOf(ctx context.Context, s *column.Schema, original *arrow.Schema) (keys []format.KeyValue, _ error) {
	add := func(key, value string) { keys = append(keys, format.KeyValue{Key: key, Value: format.Some(value)}) }
	metadata := original.Metadata()
	for i, key := range metadata.Keys() {
		add(key, metadata.Values()[i])
	}
	var message bytes.Buffer
	err := ipc.NewWriter(&message, ipc.WithSchema(arrow.NewSchema(fieldsToArrow(ctx, s.Fields, original.Fields()), nil))).Close()
	add(tablemeta.ArrowKey, base64.StdEncoding.EncodeToString(message.Bytes()))
	return keys, err
}

// readKeys is the reverse of keysOf. A schema that arrow-go cannot read gives no fields.
func readKeys(ctx context.Context, keys []format.KeyValue) (fields []arrow.Field, _ arrow.Metadata) {
	var names, values []string
	for _, kv := range keys {
		if kv.Key != tablemeta.ArrowKey {
			names, values = append(names, kv.Key), append(values, kv.Value.Value)
			continue
		}
		r, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(kv.Value.Value)))
		if err != nil {
			work.Notef(ctx, "dropped the metadata key %q: %v", kv.Key, err)
			continue
		}
		fields = r.Schema().Fields()
		r.Release()
	}
	return fields, arrow.NewMetadata(names, values)
}

// annotationsOf is a field's metadata as a file has it. arrow-go takes out that of the extensions that it knows.
func annotationsOf(a arrow.Field) map[string]string {
	annotations := a.Metadata.ToMap()
	if registered, is := a.Type.(arrow.ExtensionType); is {
		annotations[ipc.ExtensionTypeKeyName], annotations[ipc.ExtensionMetadataKeyName] = registered.ExtensionName(), registered.Serialize()
	}
	return annotations
}

// metadataOf is the metadata of a field that has the Arrow type t, and was the original if that has a type.
func metadataOf(ctx context.Context, f *column.Field, t arrow.DataType, original arrow.Field) arrow.Metadata {
	annotations := annotationsOf(original)
	extension := annotations[ipc.ExtensionTypeKeyName]
	own := f.Type.Logical == column.UUID || f.Type.Logical == column.JSON
	lost := extension != "" && !own && !arrow.TypeEqual(t, valueType(original.Type))
	if lost {
		work.Notef(ctx, "column %q keeps its values but not the extension type %s, whose layout inlay does not keep", f.Path(), extension)
	}
	for key := range annotations {
		// Polars keeps the values of an enum under _PL_, and they need the dictionary.
		if key == fieldIDKey || key == typeKey || strings.HasPrefix(key, "_PL_") ||
			lost && slices.Contains([]string{ipc.ExtensionTypeKeyName, ipc.ExtensionMetadataKeyName}, key) {
			delete(annotations, key)
		}
	}
	if f.ID != nil {
		annotations[fieldIDKey] = strconv.Itoa(int(*f.ID))
	}
	switch t := f.Type; {
	case own:
		annotations[ipc.ExtensionTypeKeyName], annotations[ipc.ExtensionMetadataKeyName] = "arrow."+t.String(), ""
	case t.Logical == column.Enum, t.Logical == column.BSON, t.Logical == column.Interval, t.Logical == column.Time && t.UTC:
		annotations[typeKey] = t.String()
	}
	return arrow.MetadataFrom(annotations)
}
