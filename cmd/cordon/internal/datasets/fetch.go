package datasets

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// errUnchanged says that a server has nothing newer.
var errUnchanged = errors.New("unchanged")

// parseMirror returns nil if there is no mirror.
func parseMirror(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	// The text may hold a password, so no error repeats it.
	mirror, err := url.Parse(text)
	switch {
	case err != nil || mirror.Hostname() == "":
		return nil, errors.New("data.mirror is not an address such as https://mirror.example/cordon\n" +
			"hint: for files on this machine, use `cordon data add SET PATH`")
	case mirror.User != nil || mirror.RawQuery != "" || mirror.Fragment != "":
		return nil, errors.New("data.mirror cannot have a user, a password, a query or a fragment")
	case mirror.Scheme == "https" || mirror.Scheme == "http" && isLoopback(mirror.Hostname()):
		return mirror, nil
	}
	return nil, errors.New("data.mirror must start with https://; plain http:// is allowed to loopback only")
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// checkRedirect allows https, and lets a plain mirror on loopback move a path within itself.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	previous := via[len(via)-1].URL
	staysPut := next.URL.Scheme == previous.Scheme && next.URL.Host == previous.Host
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("the server redirects over %d times", maxRedirects)
	case next.URL.Scheme != "https" && !staysPut:
		return fmt.Errorf("the server redirects to %s://%s, which is not https", next.URL.Scheme, next.URL.Host)
	}
	return nil
}

// fetch downloads s.From, and fills in what tells one version from the next. If s has those of
// an earlier download and the server says that they still hold, it returns errUnchanged.
func (in *Installer) fetch(ctx context.Context, s *source, to io.Writer) (size int64, err error) {
	ctx, stop := context.WithTimeoutCause(ctx, in.limits.download,
		fmt.Errorf("the download took over %s", in.limits.download))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(in.limits.stall, func() {
		cancel(fmt.Errorf("the server sent nothing for %s", in.limits.stall))
	})
	defer stall.Stop()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()

	response, err := in.get(ctx, s)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	tooLarge := fmt.Errorf("the download is over %s", Size(in.limits.bytes))
	if response.ContentLength > in.limits.bytes {
		return 0, tooLarge
	}
	bar := newBar(in.Out, s.Name, response.ContentLength)
	defer bar.clear()
	watch := writerFunc(func(p []byte) error {
		stall.Reset(in.limits.stall)
		size += int64(len(p))
		if size > in.limits.bytes {
			return tooLarge
		}
		bar.show(size)
		return nil
	})
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(watch, sum, to), response.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, fmt.Errorf("the download was cut short after %s", Size(size))
	}
	s.SHA256 = fmt.Sprintf("%x", sum.Sum(nil))
	s.ETag, s.LastModified = validator(response, "ETag"), validator(response, "Last-Modified")
	return size, err
}

// validator returns a header that is short enough to keep in the manifest.
func validator(response *http.Response, name string) string {
	const maxBytes = 1024
	if value := response.Header.Get(name); len(value) <= maxBytes {
		return value
	}
	return ""
}

// get returns a response that has the whole file for its body.
func (in *Installer) get(ctx context.Context, s *source) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.From, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "cordon")
	if s.ETag != "" {
		request.Header.Set("If-None-Match", s.ETag)
	} else if s.LastModified != "" {
		request.Header.Set("If-Modified-Since", s.LastModified)
	}
	response, err := in.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // its address may be a redirect's, which is long and signed
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	response.Body.Close()
	if response.StatusCode == http.StatusNotModified && s.ETag+s.LastModified != "" {
		return nil, errUnchanged
	}
	return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}
