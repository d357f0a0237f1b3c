//go:build !linux

package main

import "errors"

func pin(int) (release func(), err error) { return nil, errors.ErrUnsupported }
