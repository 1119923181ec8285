package system

import (
	"context"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// Config calls the family's functions under a policy, as a module would.
type Config hostfuncs.HostSettings

func (c Config) machine(ctx context.Context) *machine {
	return newMachine(ctx, hostfuncs.HostSettings(c))
}

func call[Answer, Request any](ctx context.Context, c Config, name string, request Request) (answer Answer, _ error) {
	function, _ := Family.Lookup(name)
	env := &hostfuncs.Env{Settings: &hostfuncs.Settings{Host: hostfuncs.HostSettings(c)}}
	data, err := abi.Encode(&request)
	if err == nil {
		data, err = function.Run(&hostfuncs.Call{Env: env, Ctx: ctx}, data)
	}
	if err == nil {
		err = abi.Decode(data, &answer)
	}
	return answer, err
}

func (c Config) Info(ctx context.Context) abi.HostInfo {
	info, err := call[abi.HostInfo](ctx, c, "system_info", abi.Empty{})
	if err != nil {
		panic(err) // it never fails as a whole
	}
	return info
}

func (c Config) Processes(ctx context.Context) (abi.Listing[abi.Process], error) {
	return call[abi.Listing[abi.Process]](ctx, c, "system_processes", abi.Empty{})
}

func (c Config) Services(ctx context.Context) (abi.Listing[abi.Service], error) {
	return call[abi.Listing[abi.Service]](ctx, c, "system_services", abi.Empty{})
}

func (c Config) Listeners(ctx context.Context) (abi.Listing[abi.Listener], error) {
	return call[abi.Listing[abi.Listener]](ctx, c, "system_listeners", abi.Empty{})
}

func (c Config) Autoruns(ctx context.Context) (abi.Listing[abi.Autorun], error) {
	return call[abi.Listing[abi.Autorun]](ctx, c, "system_autoruns", abi.Empty{})
}

func (c Config) Defender(ctx context.Context) (abi.Defender, error) {
	return call[abi.Defender](ctx, c, "system_defender", abi.Empty{})
}

func (c Config) Events(ctx context.Context, r abi.EventsRequest) (abi.EventsResponse, error) {
	return call[abi.EventsResponse](ctx, c, "system_events", r)
}

func (c Config) eventQuery(r abi.EventsRequest) (string, error) {
	return c.machine(context.Background()).eventQuery(r)
}

// listed asks a machine that a test has built, with no gaps from earlier questions.
func listed[Row any](m *machine, ask query[[]Row]) (abi.Listing[Row], error) {
	fresh := allowed.machine(m.ctx)
	fresh.root, fresh.run = m.root, m.run
	return listing(ask)(fresh)
}
