package tree

import (
	"fmt"
	"math/big"
	"strconv"
)

// precision is the number of bits that Terraform gives a number it parses.
const precision = 512

// maxExponent bounds the binary exponent of a number, far above what a float64
// holds. Without it, "1e999999999" would be written out in full.
const maxExponent = 1 << 14

// NewInt returns a whole number.
func NewInt(n int64) Value { return Value{kind: Number, text: strconv.FormatInt(n, 10)} }

// ParseNumber reads a decimal number of any size. Equal numbers get the same
// Text, however they were spelt.
func ParseNumber(text string) (Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return NewInt(n), nil
	}
	n, _, err := big.ParseFloat(text, 10, precision, big.ToNearestEven)
	if err != nil {
		return Value{}, fmt.Errorf("not a number: %w", err)
	}
	if exponent := n.MantExp(nil); n.IsInf() || exponent > maxExponent || exponent < -maxExponent {
		return Value{}, errNumberRange
	}
	if n.Sign() == 0 {
		return NewInt(0), nil
	}
	return Value{kind: Number, text: n.Text('f', -1)}, nil
}

var errNumberRange = fmt.Errorf("a number is infinite, or its exponent is beyond ±%d bits", maxExponent)

// Int returns a whole number that fits an int64, and 0 for any other value.
func (v Value) Int() int64 {
	n, err := strconv.ParseInt(v.text, 10, 64)
	if v.kind != Number || err != nil {
		return 0
	}
	return n
}
