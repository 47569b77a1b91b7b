package arrowio

import (
	"encoding/binary"
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/storage"
)

// arrow-go allocates for the lists in a message by their declared lengths, and running out of
// memory cannot be recovered from. So those lengths are checked first. The numbers are the
// places of fields in Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerRecords = 1, 2, 3
	messageType, messageHeader, messageBody         = 1, 2, 3
	messageMetadata                                 = 4
	schemaFields, schemaMetadata                    = 1, 2
	fieldChildren, fieldMetadata                    = 5, 6

	schemaMessage = 1 // a value of messageType
	blockSize     = 24
)

var errLengths = errors.New("its metadata has an impossible length")

// table reads a FlatBuffers table. It panics at an offset outside the buffer.
type table struct {
	flatbuffers.Table
	budget *int // the entries that the buffer could still hold
}

func rootTable(data []byte) table {
	return table{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}, new(len(data) / 4)}
}

func (t table) place(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*field)))
}

func (t table) at(position flatbuffers.UOffsetT) table {
	t.Pos = t.Indirect(position)
	return t
}

func (t table) child(field int) table { return t.at(t.Pos + t.place(field)) }

func (t table) list(field int) (start flatbuffers.UOffsetT, n int) {
	if place := t.place(field); place != 0 {
		start, n = t.Vector(place), t.VectorLen(place)
	}
	if *t.budget -= n; *t.budget < 0 {
		panic(errLengths)
	}
	return start, n
}

// verifyFields checks a schema or a field, and all the fields below it.
func (t table) verifyFields(children, metadata, depth int) {
	if depth > 2*column.MaxDepth {
		panic("its columns are nested too deeply")
	}
	t.list(metadata)
	start, n := t.list(children)
	for i := range flatbuffers.UOffsetT(n) {
		t.at(start+4*i).verifyFields(fieldChildren, fieldMetadata, depth+1)
	}
}

func (f *ipcFile) bytesAt(offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || n > f.size-offset {
		return nil, errLengths
	}
	data := make([]byte, n)
	return data, storage.ReadFull(f, data, offset)
}

// verifyMessage returns the offset after a message, or the end of the file after the end of a stream.
func (f *ipcFile) verifyMessage(offset int64) (int64, error) {
	word, err := f.bytesAt(offset, 4)
	if offset += 4; string(word) == streamMagic {
		word, err = f.bytesAt(offset, 4)
		offset += 4
	}
	if err != nil {
		return 0, err
	}
	length := int64(binary.LittleEndian.Uint32(word))
	if length == 0 && offset < f.size {
		return 0, errors.New("more bytes follow the end of the stream, as when streams are joined")
	} else if length == 0 {
		return offset, nil
	}
	data, err := f.bytesAt(offset, length)
	if err != nil {
		return 0, err
	}
	message := rootTable(data)
	if message.list(messageMetadata); message.GetByteSlot(4+2*messageType, 0) == schemaMessage {
		message.child(messageHeader).verifyFields(schemaFields, schemaMetadata, 0)
	}
	body := message.GetInt64Slot(4+2*messageBody, 0)
	if body < 0 || body > f.size-offset-length {
		return 0, errLengths
	}
	return offset + length + body, nil
}

func (f *ipcFile) verifyStream() (err error) {
	for offset := int64(0); offset < f.size && err == nil; {
		offset, err = f.verifyMessage(offset)
	}
	return err
}

func (f *ipcFile) verifyFile() error {
	trailerSize := int64(4 + len(fileMagic))
	trailer, err := f.bytesAt(f.size-trailerSize, trailerSize)
	if err != nil {
		return err
	}
	if string(trailer[4:]) != fileMagic {
		return errors.New("it does not end with " + fileMagic)
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	data, err := f.bytesAt(f.size-trailerSize-length, length)
	if err != nil {
		return err
	}
	footer := rootTable(data)
	footer.child(footerSchema).verifyFields(schemaFields, schemaMetadata, 0)
	for _, field := range []int{footerDictionaries, footerRecords} {
		start, n := footer.list(field)
		for i := 0; i < n && err == nil; i++ {
			_, err = f.verifyMessage(footer.GetInt64(start + flatbuffers.UOffsetT(blockSize*i)))
		}
	}
	return err
}
