package optim

import "math"

// powerTable computes x⁻ᵖ for one p several times as fast as math.Pow, which would be most of
// a tabular agent's step. With x = 2ᵉ·c·(1 + r), where c is the leading bits of the mantissa,
// x⁻ᵖ is two table entries times the binomial series of (1 + r)⁻ᵖ.
type powerTable struct {
	power     float64
	exponents [64]float64                                     // (2ᵉ)⁻ᵖ
	leads     [1 << leadBits]struct{ power, inverse float64 } // c⁻ᵖ and 1/c
	series    [6]float64                                      // the coefficients of r, r², ...
}

const (
	leadBits = 8
	// maxTabulated is the highest p at which the terms that the series leaves out are below rounding.
	maxTabulated = 2
)

func newPowerTable(power float64) *powerTable {
	p := &powerTable{power: power}
	for e := range p.exponents {
		p.exponents[e] = math.Pow(math.Ldexp(1, e), -power)
	}
	for i := range p.leads {
		c := 1 + float64(i)/float64(len(p.leads))
		p.leads[i].power, p.leads[i].inverse = math.Pow(c, -power), 1/c
	}
	coefficient := 1.0
	for k := range p.series {
		coefficient *= -(power + float64(k)) / float64(k+1)
		p.series[k] = coefficient
	}
	return p
}

// of returns x⁻ᵖ. It is exactly 1 at x = 1.
func (p *powerTable) of(x float64) float64 {
	const tailBits, one = 52 - leadBits, 1023 << 52
	bits := math.Float64bits(x)
	e := bits>>52 - 1023
	if e >= uint64(len(p.exponents)) || p.power > maxTabulated {
		return math.Pow(x, -p.power)
	}
	lead, s := &p.leads[bits>>tailBits%(1<<leadBits)], &p.series
	r := (math.Float64frombits(one|bits%(1<<tailBits)) - 1) * lead.inverse
	rr := r * r
	return p.exponents[e] * lead.power * (1 + (r*(s[0]+r*s[1]) + rr*r*(s[2]+r*s[3]+rr*(s[4]+r*s[5]))))
}
