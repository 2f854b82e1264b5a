package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// lockedDown is the part of the content security policy that the server and the report share.
// Trusted types make the browser refuse any string that a script would have it parse as markup.
const lockedDown = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var securityHeaders = map[string]string{
	"Content-Security-Policy":      lockedDown + "; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
}

// guard turns away the requests that another site's page could have made.
func guard(hosts []string, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		if host := hostName(r.Host); !knownHost(host, hosts) {
			writeError(w, http.StatusForbidden, fmt.Sprintf("this server does not answer to the name %q; start it with --allow-host if it should", host))
		} else if err := origins.Check(r); err != nil {
			writeError(w, http.StatusForbidden, err.Error())
		} else {
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

func hostName(address string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: address}).Hostname(), "."))
}

// knownHost stops DNS rebinding, by which a site points its own name at this machine. That takes a name, so any address is safe.
func knownHost(host string, allowed []string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || host != "" && slices.ContainsFunc(allowed, func(name string) bool { return hostName(name) == host })
}
