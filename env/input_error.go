package env

import "fmt"

// InputError is a fault in what a user wrote. The command exits with status 2 on one.
// Whoever finds the fault fills in what it knows, and the config loader adds the rest.
type InputError struct {
	File  string // empty if the fault is in the config, whose loader knows where Key stands
	Line  int    // from 1, in File; without File, the row within Key's value; 0 if unknown
	Key   string // within its section ("slip", "clip_range"), until the loader qualifies it
	Cause string
}

// Invalid returns an InputError about a key's value.
func Invalid(key, cause string) error { return &InputError{Key: key, Cause: cause} }

func (e *InputError) Error() string {
	text := e.Cause
	if e.Key != "" {
		text = e.Key + ": " + text
	}
	switch {
	case e.File != "" && e.Line > 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, text)
	case e.File != "":
		return e.File + ": " + text
	case e.Line > 0:
		return fmt.Sprintf("row %d of %s", e.Line, text)
	}
	return text
}
