// Package secret is the one definition of what is secret, and hides it in text.
package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|AUTHORI[SZ]ATION|` +
		`(KEYS?|PASS|AUTH)([\W_\d]|$)|(^|[\W_])(PW|PAT|PIN|DSN|SALT|CREDS)([\W_\d]|$)|PWD([\W_\d]|$)`)
	// settingName is that of a variable which only configures.
	settingName = regexp.MustCompile(`(?i)(^|_)(ENV|ENVIRONMENT|MODE|LEVEL|STAGE|PROFILE|HOST|HOSTNAME|PORT|REGION|LANG|LOCALE|TZ|TIMEZONE|` +
		`ENCODING|DRIVER|ENGINE|BACKEND|MODULE|VERSION|TITLE)$|^(APP|PROJECT|DB|DATABASE)_NAME$|^LC_`)

	// urlUser captures the user and the password of a URL, and option the value of, say, -Dproxy.password=x.
	urlUser = regexp.MustCompile(`://([^\s/:@]*)(?::([^\s/]*))?@`)
	option  = regexp.MustCompile(`(?i)(?:token|secret|passw(?:or)?d|\bpwd|(?:api|access|account)[._-]?key|signature|\bsig)=([^\s&;"']*)`)

	plainNumber = regexp.MustCompile(`^-?\d{1,6}(\.\d{1,3}){0,3}[a-zA-Z]{0,2}$`)
	plainPath   = regexp.MustCompile(`^(~|\.\.?)?/[a-z\d_./:-]*$`)
	plainURL    = regexp.MustCompile(`^[a-z][a-z\d+]*://[a-z\d.-]*(:\d+)?(/[a-z_.-]*\d?)*$`)
	// commonWords occur all over code, so hiding them would garble it and protect nothing.
	commonWords = strings.Fields(`true false none null enabled disabled default auto local localhost test testing development
		production staging debug info warning error console memory postgres mysql redis sqlite root admin user guest
		pass password secret token example dummy changeme`)
)

// Variable reports whether a variable may hold a secret, by its name or by the
// credentials in its value.
func Variable(name, value string) bool {
	return isSecretName(name) || urlUser.MatchString(value) || option.MatchString(value)
}

func isSecretName(name string) bool {
	return name != "PWD" && name != "OLDPWD" && secretName.MatchString(name)
}

// InEnvironment returns the secrets among NAME=VALUE pairs that were not meant
// for the tests: the values whose names say so, and credentials inside the others.
func InEnvironment(pairs []string) []string {
	var secrets []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if isSecretName(name) && !isTrivial(value) && (!filepath.IsAbs(value) || !exists(value)) {
			secrets = append(secrets, value)
		}
		secrets = append(secrets, credentialsIn(value)...)
	}
	return secrets
}

// Around returns the secrets that the tests of the project at root could show:
// those of the environment, and all but the plainly harmless values of its .env
// files and of granted, whose entries are NAME or NAME=VALUE. Root may be empty.
func Around(root string, granted []string) []string {
	meant := dotenvPairs(root)
	for _, entry := range granted {
		if !strings.Contains(entry, "=") {
			entry += "=" + os.Getenv(entry)
		}
		meant = append(meant, entry)
	}
	secrets := InEnvironment(slices.Concat(os.Environ(), meant))
	for _, pair := range meant {
		if name, value, _ := strings.Cut(pair, "="); !isSecretName(name) && !isHarmless(root, name, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

func credentialsIn(value string) []string {
	var found []string
	for _, match := range urlUser.FindAllStringSubmatch(value, -1) {
		decoded, _ := url.PathUnescape(match[2])
		// A long user is a token.
		if found = append(found, match[2], decoded); len(match[1]) >= 16 {
			found = append(found, match[1])
		}
	}
	for _, match := range option.FindAllStringSubmatch(value, -1) {
		found = append(found, match[1])
	}
	return slices.DeleteFunc(found, isTrivial)
}

func isTrivial(value string) bool {
	return len(strings.TrimSpace(value)) < 4 || slices.Contains(commonWords, strings.ToLower(value))
}

func isHarmless(root, name, value string) bool {
	isPresent := func(path string) bool { return exists(path) || exists(filepath.Join(root, path)) }
	return len(value) < 6 || isTrivial(value) || settingName.MatchString(name) ||
		plainNumber.MatchString(value) || plainPath.MatchString(value) || plainURL.MatchString(value) ||
		!slices.ContainsFunc(filepath.SplitList(value), func(path string) bool { return !isPresent(path) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
