package sandbox

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// socketTraps cover every call that gives a socket an address or names another's.
var socketTraps = map[int32]trap{
	unix.SYS_BIND:     {judge: judgeBind},
	unix.SYS_LISTEN:   {judge: func(g *guard, c *call) ruling { g.adopt(c); return proceed }},
	unix.SYS_CONNECT:  {judge: func(g *guard, c *call) ruling { return g.judgeAddress(c, c.args[1], c.args[2]) }},
	unix.SYS_SENDTO:   {judge: func(g *guard, c *call) ruling { return g.judgeAddress(c, c.args[4], c.args[5]) }, arg: 4, bits: math.MaxUint64},
	unix.SYS_SENDMSG:  {judge: func(g *guard, c *call) ruling { return g.judgeMessages(c, 1) }},
	unix.SYS_SENDMMSG: {judge: func(g *guard, c *call) ruling { return g.judgeMessages(c, uint32(c.args[2])) }},
}

// adopt notes that the call's socket is the view's own.
func (g *guard) adopt(c *call) {
	var stat unix.Stat_t
	if unix.Stat(c.descriptor(0), &stat) == nil {
		g.sockets[stat.Ino] = true
	}
}

func (g *guard) ownsAll(inodes []uint64) bool {
	return len(inodes) > 0 && !slices.ContainsFunc(inodes, func(inode uint64) bool { return !g.sockets[inode] })
}

// A sockaddr is the bytes of a struct sockaddr.
type sockaddr []byte

func (c *call) sockaddr(address, size uint64) (sockaddr, error) {
	data, err := c.read(address, int(min(uint32(size), unix.SizeofSockaddrAny)))
	// The padding lets every field be read from an address that is too short.
	return append(data, make([]byte, unix.SizeofSockaddrAny)...), err
}

func (a sockaddr) family() uint16 { return binary.NativeEndian.Uint16(a) }

// name returns a local socket's path, or its abstract name as /proc/net/unix writes it.
func (a sockaddr) name() string {
	if a[2] != 0 {
		return unix.ByteSliceToString(a[2:])
	}
	return strings.ReplaceAll(string(a[2:max(3, len(a)-unix.SizeofSockaddrAny)]), "\x00", "@")
}

func (a sockaddr) addrPort() netip.AddrPort {
	address := netip.AddrFrom4([4]byte(a[4:8]))
	if a.family() == unix.AF_INET6 {
		address = netip.AddrFrom16([16]byte(a[8:24])).Unmap()
	}
	return netip.AddrPortFrom(address, binary.BigEndian.Uint16(a[2:]))
}

func (c *call) socketFile(name string, follow bool) (place, error) {
	if name[0] != '/' {
		name = c.proc("cwd/" + name)
	}
	return c.resolve(name, follow)
}

func judgeBind(g *guard, c *call) ruling {
	g.adopt(c)
	address, err := c.sockaddr(c.args[1], c.args[2])
	if err != nil {
		return g.unlocated(c, creates, err)
	}
	if address.family() != unix.AF_UNIX || address[2] == 0 {
		return proceed
	}
	file, err := c.socketFile(address.name(), false)
	if err != nil {
		return g.unlocated(c, creates, err)
	}
	if file.exists {
		return proceed // The kernel says that the address is in use.
	}
	return g.judgeChange(creates, file)
}

func (g *guard) judgeMessages(c *call, count uint32) ruling {
	// A struct mmsghdr starts with a struct msghdr, and that with an address and its size.
	const stride, mostMessages = unix.SizeofMsghdr + 8, 1024
	for i := range uint64(min(count, mostMessages)) {
		header, err := c.read(c.args[1]+i*stride, 12)
		if err != nil {
			return g.unreadable(c, err)
		}
		if r := g.judgeAddress(c, binary.NativeEndian.Uint64(header), uint64(binary.NativeEndian.Uint32(header[8:]))); r != proceed {
			return r
		}
	}
	return proceed
}

func (g *guard) judgeAddress(c *call, at, size uint64) ruling {
	if at == 0 || g.Network && !g.Namespaced {
		return proceed
	}
	address, err := c.sockaddr(at, size)
	if err != nil {
		return g.unreadable(c, err)
	}
	switch family := address.family(); {
	case family == unix.AF_UNIX:
		return g.judgeLocal(c, address.name())
	case family == unix.AF_UNSPEC || family == unix.AF_NETLINK || g.Network:
		return proceed
	case family == unix.AF_INET || family == unix.AF_INET6:
		return g.judgeInternet(c, address.addrPort())
	default:
		return g.deny(Denial{DeniedSocket, fmt.Sprintf("a socket of address family %d", family)}, unix.ENETUNREACH)
	}
}

func (g *guard) judgeLocal(c *call, name string) ruling {
	g.adopt(c)
	target := name
	if name[0] != '@' {
		file, err := c.socketFile(name, true)
		switch target = file.path; {
		case err != nil:
			return g.unreadable(c, err)
		case file.nameless:
			return proceed
		case g.Namespaced && g.owns(target):
			// A mount may cover a socket of the host's here. Darn looks.
			return g.deny(Denial{DeniedSocket, target}, unix.ECONNREFUSED)
		case g.Namespaced || !file.exists || g.owns(target):
			return proceed
		}
	}
	if bound := localSockets(name); g.ownsAll(bound) || name[0] == '@' && (g.Network || len(bound) == 0 && !g.Namespaced) {
		return proceed
	}
	return g.deny(Denial{DeniedSocket, target}, unix.ECONNREFUSED)
}

// judgeInternet gives the errors that a private loopback would.
func (g *guard) judgeInternet(c *call, to netip.AddrPort) ruling {
	g.adopt(c) // A datagram socket gets a port now, and may be answered there.
	var protocol [32]byte
	if _, err := unix.Getxattr(c.descriptor(0), "system.sockprotoname", protocol[:]); err != nil {
		return g.unreadable(c, err)
	}
	d := Denial{DeniedSocket, to.String()}
	switch strings.TrimSuffix(unix.ByteSliceToString(protocol[:]), "v6") {
	case "TCP", "MPTCP":
		d.Kind = DeniedTCP
	case "UDP":
		d.Kind = DeniedUDP
	}
	if !isLocal(to.Addr()) {
		return g.deny(d, unix.ENETUNREACH)
	}
	receivers, err := receiversAt(d.Kind, to)
	// A datagram that nothing receives is lost without an error, and resolvers
	// connect such sockets only to learn the route.
	lost := err == nil && len(receivers) == 0 && d.Kind == DeniedUDP && !redirected(to.Addr()) && !g.Namespaced
	if lost || g.ownsAll(receivers) {
		return proceed
	}
	return g.deny(d, unix.ECONNREFUSED)
}
