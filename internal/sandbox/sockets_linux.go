package sandbox

import (
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func isLocal(address netip.Addr) bool {
	if address.IsLoopback() || address.IsUnspecified() {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == address
	})
}

// redirected reports whether a firewall's rule leads the address elsewhere, as
// Docker's does to its name server.
func redirected(address netip.Addr) bool { return address == netip.AddrFrom4([4]byte{127, 0, 0, 11}) }

// mayAnswer reports whether anything could be at the address that was denied.
func mayAnswer(d Denial) bool {
	if d.Target[0] == '@' {
		return len(localSockets(d.Target)) > 0
	}
	to, err := netip.ParseAddrPort(d.Target)
	if err != nil || d.Kind == DeniedSocket || !isLocal(to.Addr()) || redirected(to.Addr()) {
		return true
	}
	receivers, err := receiversAt(d.Kind, to)
	return err != nil || len(receivers) > 0
}

// receiversAt returns the inodes of the sockets that could get what is sent to a local address.
func receiversAt(kind DenialKind, to netip.AddrPort) ([]uint64, error) {
	if kind != DeniedTCP && kind != DeniedUDP {
		return nil, nil
	}
	address := to.Addr()
	if address == netip.IPv4Unspecified() {
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	} else if address.IsUnspecified() {
		address = netip.IPv6Loopback()
	}
	// The kernel prefers a socket bound to the address, then one to all of its family.
	preference := []netip.Addr{address, netip.IPv4Unspecified(), netip.IPv6Unspecified()}
	families := []byte{unix.AF_INET, unix.AF_INET6}
	if address.Is6() {
		preference, families = slices.Delete(preference, 1, 2), families[1:]
	}
	bound := map[netip.Addr][]uint64{}
	for _, family := range families {
		if err := listSockets(bound, family, kind, to.Port()); err != nil {
			return nil, err
		}
	}
	for _, candidate := range preference {
		if inodes := bound[candidate]; inodes != nil {
			return inodes, nil
		}
	}
	return nil, nil
}

// listSockets adds the sockets that receive at a port, by their addresses. It
// asks as sock_diag(7) describes, since /proc/net/tcp takes milliseconds to read.
func listSockets(bound map[netip.Addr][]uint64, family byte, kind DenialKind, port uint16) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return os.NewSyscallError("sock_diag", err)
	}
	defer unix.Close(fd)
	var request struct { // struct nlmsghdr and struct inet_diag_req_v2
		header                 unix.NlMsghdr
		family, protocol, _, _ byte
		states                 uint32
		port                   [2]byte
		_                      [46]byte
	}
	request.header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	request.family, request.protocol, request.states = family, unix.IPPROTO_TCP, 1<<unix.BPF_TCP_LISTEN
	if kind == DeniedUDP {
		request.protocol, request.states = unix.IPPROTO_UDP, ^uint32(0)
	}
	binary.BigEndian.PutUint16(request.port[:], port)
	data, _ := binary.Append(nil, binary.NativeEndian, request)
	if _, err := unix.Write(fd, data); err != nil {
		return os.NewSyscallError("sock_diag", err)
	}
	for buffer := make([]byte, 8<<10); ; {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return os.NewSyscallError("sock_diag", err)
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return err
		}
		for _, m := range messages {
			const portAt, addressAt, inodeAt = 4, 8, 68 // in struct inet_diag_msg
			if m.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				if code := int32(binary.NativeEndian.Uint32(m.Data)); code < 0 {
					return os.NewSyscallError("sock_diag", unix.Errno(-code))
				}
				return nil
			}
			address := netip.AddrFrom16([16]byte(m.Data[addressAt:])).Unmap()
			if family == unix.AF_INET {
				address = netip.AddrFrom4([4]byte(m.Data[addressAt:]))
			}
			if binary.BigEndian.Uint16(m.Data[portAt:]) == port {
				bound[address] = append(bound[address], uint64(binary.NativeEndian.Uint32(m.Data[inodeAt:])))
			}
		}
	}
}

// localSockets returns the inodes of the local sockets that receive under a name.
func localSockets(name string) (inodes []uint64) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		row, found := strings.CutSuffix(line, " "+name+"\n")
		const flags, kind, inode, listening, datagrams = 3, 4, 6, "00010000", "0002"
		if fields := strings.Fields(row); found && len(fields) == inode+1 && (fields[flags] == listening || fields[kind] == datagrams) {
			number, _ := strconv.ParseUint(fields[inode], 10, 64)
			inodes = append(inodes, number)
		}
	}
	return inodes
}
