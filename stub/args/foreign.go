package args

import "strings"

// ParseWindows is Parse for a whole Windows command line, the program's name
// included. It also takes the switches of Inno Setup, NSIS and MSI.
func ParseWindows(rawCommandLine string) (Options, error) {
	p := parser{rest: splitCommandLine(rawCommandLine), foreign: true}
	return p.parse()
}

// translate returns our own spelling of word, or nothing for a switch that asks
// for what we do anyway.
func (p *parser) translate(word string) string {
	lower := strings.ToLower(word)
	if own, known := alias(lower); known {
		return own
	}
	if name, value, joined := strings.Cut(word, "="); joined {
		switch strings.ToLower(name) {
		case "/dir", "/d", "_?", "targetdir", "installdir", "installfolder":
			return "--dir=" + value
		case "/lang", "reboot":
			return ""
		}
	}
	switch {
	case lower == "/log" && (len(p.rest) == 0 || p.isSwitch(p.rest[0]) || isAssignment(p.rest[0])):
		p.options.tempLog = true
		return ""
	case isMSILog(lower):
		return "--log"
	case strings.HasPrefix(word, "/"):
		return "--" + word[1:]
	}
	return word
}

// alias knows the foreign switches that take no value.
func alias(lower string) (own string, known bool) {
	switch lower {
	case "/verysilent", "/s", "/quiet", "/q", "/qn", "-s", "-q", "-quiet", "-silent":
		return "--silent", true
	case "/silent", "/passive", "/qb", "/qb!", "/qb-", "/qb-!", "/qb!-", "/qr", "-passive":
		return "--passive", true
	case "/currentuser", "allusers=", "msiinstallperuser=1":
		return "--scope=user", true
	case "/allusers", "allusers=1":
		return "--scope=machine", true
	case "/noicons":
		return "--shortcuts=none", true
	case "/x", "/uninstall":
		return "--uninstall", true
	case "/?", "/h":
		return "--help", true
	case "/sp-", "/suppressmsgboxes", "/norestart", "-norestart", "/nocancel", "/ncrc",
		"/nocloseapplications", "/norestartapplications", "allusers=2", "msiinstallperuser=":
		return "", true
	}
	return "", false
}

// isAssignment tells /DIR=x and TARGETDIR=x from a file's name.
func isAssignment(word string) bool {
	name, _, joined := strings.Cut(word, "=")
	return joined && !strings.ContainsAny(strings.TrimPrefix(name, "/"), `\/:.`)
}

// isMSILog matches /l with msiexec's letters for what to log, as in /l*v.
func isMSILog(lower string) bool {
	letters, found := strings.CutPrefix(lower, "/l")
	return found && strings.Trim(letters, "iwearucmopvx+!*") == ""
}
