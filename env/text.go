package env

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns a user's file as DecodeText does. Its error is an *InputError.
func ReadText(path string) (string, error) {
	raw, err := readAtMost(path, MaxFileBytes+1)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // the InputError names the file
	}
	if err != nil {
		return "", &InputError{File: path, Cause: err.Error()}
	}
	return decode(path, raw)
}

// DecodeText turns the bytes of the named file, UTF-8 or else UTF-16 with a byte-order mark,
// into UTF-8 with no mark and with "\n" for every line ending.
func DecodeText(file string, raw []byte) (string, error) { return decode(file, string(raw)) }

func decode(file, text string) (string, error) {
	if len(text) > MaxFileBytes {
		return "", &InputError{File: file, Cause: fmt.Sprintf("the file is larger than the limit of %d MiB", MaxFileBytes>>20)}
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return "", &InputError{File: file, Cause: err.Error()}
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if strings.Contains(text, "\x00") {
		return "", &InputError{File: file, Cause: "the file holds NUL bytes, so it is not text or is UTF-16 with no byte-order mark; save it as UTF-8"}
	}
	return text, nil
}

func readAtMost(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	var raw strings.Builder
	if info, err := file.Stat(); err == nil {
		raw.Grow(int(min(info.Size(), limit)))
	}
	_, err = io.Copy(&raw, io.LimitReader(file, limit))
	return raw.String(), errors.Join(err, file.Close())
}
