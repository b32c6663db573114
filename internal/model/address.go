package model

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ollamaAddress reads OLLAMA_HOST as Ollama does. An address that a server binds
// to, such as 0.0.0.0 or :1234, means loopback to a client.
func ollamaAddress(setting string) (*url.URL, error) {
	setting = strings.Trim(setting, " \t\r\n\"'")
	scheme, rest, explicit := strings.Cut(setting, "://")
	port := map[string]string{"http": "80", "https": "443"}[strings.ToLower(scheme)]
	if !explicit {
		scheme, rest, port = "http", setting, "11434"
	}
	hostPort, path, _ := strings.Cut(rest, "/")
	host := strings.Trim(hostPort, "[]")
	if h, p, err := net.SplitHostPort(hostPort); err == nil && port != "" {
		host, port = h, p
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(host, "@ ") {
		return nil, errors.New("OLLAMA_HOST is not an address: set it to one such as 127.0.0.1:11434")
	}
	switch host {
	case "", "0.0.0.0":
		host = "127.0.0.1"
	case "::":
		host = "::1"
	}
	return &url.URL{Scheme: strings.ToLower(scheme), Host: net.JoinHostPort(host, port), Path: path}, nil
}

// newClient returns an HTTP client that uses no proxy, follows no redirect, and
// connects only where allowed. The address is checked after its name has been
// resolved, and before any packet is sent.
func newClient(allowed func(netip.Addr) bool) *http.Client {
	dialer := net.Dialer{Timeout: 3 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !allowed(to.Addr().Unmap()) {
			return ErrRemote
		}
		return nil
	}}
	return &http.Client{
		Transport:     &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("the server redirects elsewhere") },
	}
}

// onThisMachine reports whether an address is loopback or belongs to one of our interfaces.
func onThisMachine(address netip.Addr) bool {
	if address.IsLoopback() {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == address
	})
}
