// Package enginetest starts the real engines that the tests behind the build tag
// engines run against. A missing engine fails the test; it is never skipped.
package enginetest
