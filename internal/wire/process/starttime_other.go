//go:build !linux && !darwin && !windows

package process

import "errors"

func startTime(int) (int64, error) { return 0, errors.ErrUnsupported }
