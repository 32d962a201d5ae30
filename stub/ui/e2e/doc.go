// Package e2e holds the tests that use real installers as a person would: the
// window under Wine and Xvfb, and the dialogue on a pseudo-terminal.
package e2e
