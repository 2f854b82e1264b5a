package textfile

import (
	"bytes"
	"os"
	"sync"
	"syscall"
)

type smallFile [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(smallFile) }}

// ReadFile is os.ReadFile with less than half the system calls for a small
// file, which is most of what it costs to read thousands of them.
func ReadFile(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return os.ReadFile(path) // for its error
	}
	buffer, _ := buffers.Get().(*smallFile)
	defer buffers.Put(buffer)
	size := 0
	for size < len(buffer) {
		n, err := syscall.Read(fd, buffer[size:])
		if err != nil {
			break
		}
		size += n
		if n == 0 {
			return bytes.Clone(buffer[:size]), syscall.Close(fd)
		}
	}
	// The file is large, or reading it has failed or was interrupted.
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	var all bytes.Buffer
	if info, err := file.Stat(); err == nil {
		all.Grow(int(min(info.Size(), MaxSize)) + bytes.MinRead)
	}
	all.Write(buffer[:size])
	_, err = all.ReadFrom(file)
	return all.Bytes(), err
}
