//go:build !unix

package store

func mayWrite(string) bool { return true }
