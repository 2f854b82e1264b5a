//go:build unix

package store

import "syscall"

// mayWrite asks without opening the file, since closing it again would drop this process's locks on it.
func mayWrite(path string) bool {
	const write = 2
	return syscall.Access(path, write) == nil
}
