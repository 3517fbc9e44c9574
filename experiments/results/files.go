package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// The user's umask narrows these.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// partSuffix marks a file that is still being written. Its writer holds a lock, so the name can
// be fixed, and the next attempt overwrites what a killed one left.
const partSuffix = ".part"

// replace writes a file beside path and renames it, so that a reader sees the old or the new one
// whole. Only a durable file is sure to survive a power cut; the others have checksums.
func replace(path string, durable bool, write func(io.Writer) error) error {
	file, err := os.OpenFile(path+partSuffix, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, fileMode)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	if err = write(file); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // to free the space; err is the news
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

func replaceBytes(path string, durable bool, data []byte) error {
	return replace(path, durable, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// replaceBuffered is replace for a long file that can be rebuilt. A bufio.Writer keeps its first error.
func replaceBuffered(path string, write func(*bufio.Writer) error) error {
	return replace(path, false, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 1<<18)
		return errors.Join(write(buffered), buffered.Flush())
	})
}

// WriteFile replaces a file atomically and durably, unless it already holds data.
func WriteFile(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return replaceBytes(path, true, data)
}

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

// verify returns a *DamageError unless the file is the one that was summed or, with prefix, starts with it.
func (c *Checksum) verify(path string, prefix bool) error {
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
	if _, err := io.Copy(&found, io.LimitReader(file, limit)); err != nil {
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

func seal(content any) ([]byte, error) {
	text, err := json.Marshal(content)
	return fmt.Appendf(nil, "{\"format\": %d, \"crc32\": %d, \"content\": %s}\n", Format, crc32.ChecksumIEEE(text), text), err
}

func readSealed(path string, content any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file sealed
	if err := json.Unmarshal(text, &file); err != nil {
		return &DamageError{path, err.Error()}
	}
	if err := checkFormat(path, file.Format); err != nil {
		return err
	}
	var compact bytes.Buffer
	if json.Compact(&compact, file.Content) != nil || crc32.ChecksumIEEE(compact.Bytes()) != file.CRC {
		return &DamageError{path, "its checksum does not match"}
	}
	if err := json.Unmarshal(file.Content, content); err != nil {
		return &DamageError{path, err.Error()}
	}
	return nil
}
