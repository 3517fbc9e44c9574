package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"
)

// Checksum identifies a file's bytes. It is an io.Writer that takes them in.
type Checksum struct {
	Size int64  `json:"size"`
	CRC  uint32 `json:"crc32"`
}

func (c *Checksum) Write(data []byte) (int, error) {
	c.Size += int64(len(data))
	c.CRC = crc32.Update(c.CRC, crc32.IEEETable, data)
	return len(data), nil
}

var buffers = sync.Pool{New: func() any { return new([1 << 16]byte) }}

// verify returns a *DamageError unless the file is the one that was summed or, with prefix, starts with it.
// What it reads goes to copies too.
func (c *Checksum) verify(path string, prefix bool, copies ...io.Writer) error {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return &DamageError{path, "it is missing"}
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	limit := c.Size + 1
	if prefix {
		limit = c.Size
	}
	var found Checksum
	to := io.MultiWriter(append(copies, &found)...)
	buffer, _ := buffers.Get().(*[1 << 16]byte)
	defer buffers.Put(buffer)
	if _, err := io.CopyBuffer(to, io.LimitReader(file, limit), buffer[:]); err != nil {
		return err
	}
	if found != *c {
		return &DamageError{path, "its size or checksum is not the recorded one"}
	}
	return nil
}

// sealed is a JSON file that can tell when it is damaged.
type sealed struct {
	Format  int             `json:"format"`
	CRC     uint32          `json:"crc32"` // of Content without white space
	Content json.RawMessage `json:"content"`
}

func seal(format int, content any) ([]byte, error) {
	text, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return slices.Concat(envelopeStart(format, crc32.ChecksumIEEE(text)), text, []byte(envelopeEnd)), nil
}

const envelopeEnd = "}\n"

func envelopeStart(format int, crc uint32) []byte {
	return fmt.Appendf(nil, `{"format": %d, "crc32": %d, "content": `, format, crc) // spaced as documented
}

// unseal parses the envelope only if it is not just as seal writes it, since that scans the content twice more.
func unseal(text []byte, format int) (file sealed, err error) {
	enclosed, whole := bytes.CutSuffix(text, []byte(envelopeEnd))
	_, content, _ := bytes.Cut(enclosed, []byte(`"content": `))
	if crc := crc32.ChecksumIEEE(content); whole && bytes.HasPrefix(text, envelopeStart(format, crc)) {
		return sealed{format, crc, content}, nil
	}
	err = json.Unmarshal(text, &file)
	return file, err
}

// readSealed refuses a file whose format is above the given one.
func readSealed(path string, format int, content any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := unseal(text, format)
	if err != nil {
		return &DamageError{path, err.Error()}
	}
	if err := checkFormat(path, file.Format, format); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(file.Content) != file.CRC { // it may only have been indented
		var compact bytes.Buffer
		if json.Compact(&compact, file.Content) != nil || crc32.ChecksumIEEE(compact.Bytes()) != file.CRC {
			return &DamageError{path, "its checksum does not match"}
		}
	}
	if err := json.Unmarshal(file.Content, content); err != nil {
		return &DamageError{path, err.Error()}
	}
	return nil
}
