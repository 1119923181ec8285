package audit

// Prepare does now what the first append would: it makes the lock file, and moves aside a log in
// another format. It is for a server that is about to lose the right to make and rename files there.
func Prepare(path string) error {
	l, err := Open(path, 0)
	if err != nil {
		return err
	}
	defer l.Close()
	if err := l.acquire(); err != nil {
		return err
	}
	defer l.lock.Close()
	return l.catchUp()
}
