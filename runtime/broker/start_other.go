//go:build !linux

package broker

import "errors"

// No broker is started where there is no wall.
func start([]byte) (*Client, error) { return nil, errors.ErrUnsupported }
