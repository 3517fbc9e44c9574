package env

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
)

// Stream is a random stream (the wyrand generator). Its whole state is this one number, so
// state.Value saves it and a hot loop can keep it in a register. *Stream is a rand.Source.
type Stream uint64

// NewStream hashes a seed with a name, so that neighbouring seeds share no stream.
func NewStream(seed uint64, name string) Stream {
	sum := sha256.Sum256(append(binary.LittleEndian.AppendUint64(nil, seed), name...))
	return Stream(binary.LittleEndian.Uint64(sum[:]))
}

// Uint64 returns 64 uniform bits.
func (s *Stream) Uint64() uint64 {
	*s += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*s), uint64(*s)^0xe7037ed1a0b428db)
	return high ^ low
}

// Float64 returns a uniform number in [0, 1).
func (s *Stream) Float64() float64 { return float64(int64(s.Uint64()>>11)) * 0x1p-53 }

// IntN returns a uniform integer in [0, n), with a bias below n/2⁶⁴.
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}
