package system

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// programFolder is the role of a program's folder, from which it loads DLLs.
const programFolder = content

// protectedFolder gives full control to SYSTEM and administrators, and lets
// users and packaged apps read and run. It inherits nothing.
const protectedFolder = "O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1200a9;;;BU)(A;OICI;0x1200a9;;;AC)"

// Protect makes a folder writable by administrators only. A process that is
// not elevated would only lock itself out.
func (s *System) Protect(dir string) error {
	if !Elevated() {
		return fmt.Errorf("protect %s: %w", dir, windows.ERROR_ELEVATION_REQUIRED)
	}
	if isLink(dir) {
		return s.Trust(dir)
	}
	descriptor, err := windows.SecurityDescriptorFromString(protectedFolder)
	if err != nil {
		return err
	}
	owner, _, ownerErr := descriptor.Owner()
	acl, _, aclErr := descriptor.DACL()
	if err = errors.Join(ownerErr, aclErr); err == nil {
		err = windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
			windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION,
			owner, nil, acl, nil)
	}
	if err != nil {
		return &fs.PathError{Op: "protect", Path: dir, Err: err}
	}
	return nil
}

func checkWriters(path string, r role) error {
	// Wine makes up access lists from Unix modes, and forgets that /tmp is sticky.
	if r == ancestor && underWine() {
		return nil
	}
	f, err := os.OpenFile(path, os.O_RDONLY|windows.O_FILE_FLAG_OPEN_REPARSE_POINT|windows.O_FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	descriptor, err := windows.GetSecurityInfo(windows.Handle(f.Fd()), windows.SE_FILE_OBJECT,
		windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return &fs.PathError{Op: "read the permissions of", Path: path, Err: err}
	}
	if why := outsider(descriptor, harmful(r, filepath.Dir(path) == path), trustedAccounts()); why != "" {
		return untrusted(path, why)
	}
	return nil
}

// harmful returns the rights that no ordinary user may have.
func harmful(r role, driveRoot bool) windows.ACCESS_MASK {
	const deleteChild = 0x40
	rights := windows.ACCESS_MASK(windows.GENERIC_ALL | windows.WRITE_DAC | windows.WRITE_OWNER | deleteChild)
	if !driveRoot { // which nobody can rename
		rights |= windows.DELETE
	}
	if r == content {
		rights |= windows.GENERIC_WRITE | windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA
	}
	return rights
}

// trustedAccounts lists SYSTEM, administrators, TrustedInstaller and the two
// stand-ins for a file's owner, who is checked as such. The user's own account
// counts only if it has no unelevated self, whose programs could write as it.
func trustedAccounts() []string {
	accounts := []string{
		"S-1-5-18", "S-1-5-32-544", "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464", "S-1-3-0", "S-1-3-4",
	}
	if !splitToken() {
		accounts = append(accounts, accountOf(windows.GetCurrentProcessToken()))
	}
	return accounts
}

// outsider says how anyone but the trusted has any of the rights, if so. It
// overlooks entries that deny, and so errs on the safe side.
func outsider(descriptor *windows.SECURITY_DESCRIPTOR, rights windows.ACCESS_MASK, trusted []string) string {
	owner, _, err := descriptor.Owner()
	if err != nil || owner == nil || !slices.Contains(trusted, owner.String()) {
		return "it does not belong to the administrators"
	}
	acl, _, err := descriptor.DACL()
	if err != nil || acl == nil {
		return "it has no access list"
	}
	const allowIf = 9 // ACCESS_ALLOWED_CALLBACK_ACE_TYPE, which starts like the plain one
	for i := range uint32(acl.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(acl, i, &entry) != nil {
			return "its access list cannot be read"
		}
		allows := entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE || entry.Header.AceType == allowIf
		if !allows || entry.Header.AceFlags&windows.INHERIT_ONLY_ACE != 0 || entry.Mask&rights == 0 {
			continue
		}
		if account := (*windows.SID)(unsafe.Pointer(&entry.SidStart)).String(); !slices.Contains(trusted, account) {
			return "the account " + account + " may change it"
		}
	}
	return ""
}
