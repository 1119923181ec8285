// Package winapi wraps the few Windows calls that need raw pointers and that golang.org/x/sys does
// not wrap safely, so that hostfuncs needs no unsafe code. It also finds Windows's own folders. It
// trusts Windows and its callers, and is empty on other platforms.
package winapi
