package main

import (
	"cmp"
	"fmt"
	"strings"

	"cordon/modules/sdk"
)

// staleSignatureDays is when Windows itself calls signatures out of date.
const staleSignatureDays = 7

type defender struct {
	Risks             []string  `json:"risks"`
	Mode              string    `json:"mode"`
	Service           sdk.State `json:"service"`
	Antivirus         sdk.State `json:"antivirus"`
	RealTime          sdk.State `json:"real_time_protection"`
	BehaviorMonitor   sdk.State `json:"behavior_monitor"`
	DownloadScanning  sdk.State `json:"download_scanning"`
	TamperProtection  sdk.State `json:"tamper_protection"`
	ProductVersion    string    `json:"product_version,omitempty"`
	SignatureVersion  string    `json:"signature_version,omitempty"`
	SignaturesUpdated string    `json:"signatures_updated"`
	LastQuickScan     string    `json:"last_quick_scan"`
	LastFullScan      string    `json:"last_full_scan"`
}

func defenderStatus(result *sdk.Result) (sdk.Text, error) {
	status, err := sdk.Defender()
	if sdk.CodeOf(err) == sdk.Unavailable {
		return nil, fmt.Errorf("%w; get_host_security_summary reports this machine's protections, "+
			"and any antivirus that has replaced Defender", err)
	}
	if err != nil {
		return nil, err
	}
	if err := result.CheckOffset(0, "row"); err != nil {
		return nil, err
	}
	d := defender{
		Risks: []string{}, Mode: cmp.Or(name(status.Mode), unknown),
		ProductVersion: name(status.ProductVersion), SignatureVersion: name(status.SignatureVersion),
	}
	judge := func(feature string, on *bool) sdk.State {
		switch {
		case on == nil:
			result.Item("value", "that Windows did not report", feature)
			return sdk.StateUnknown
		case *on:
			return sdk.StateOn
		}
		d.Risks = append(d.Risks, feature+" is off")
		return sdk.StateOff
	}
	age := func(of string, days *int64) string {
		if days == nil {
			result.Item("value", "that Windows did not report", of)
			return unknown
		}
		return ago(*days)
	}
	d.Service = judge("the Defender service", status.Service)
	d.Antivirus = judge("antivirus", status.Antivirus)
	d.RealTime = judge("real-time protection", status.RealTime)
	d.BehaviorMonitor = judge("behavior monitoring", status.BehaviorMonitor)
	d.DownloadScanning = judge("download scanning", status.DownloadScanning)
	d.TamperProtection = judge("tamper protection", status.TamperProtection)
	d.SignaturesUpdated = age("the signatures' age", status.SignatureAgeDays)
	d.LastQuickScan = age("the last quick scan", status.QuickScanAgeDays)
	d.LastFullScan = age("the last full scan", status.FullScanAgeDays)
	if days := status.SignatureAgeDays; days != nil && *days >= staleSignatureDays {
		d.Risks = append(d.Risks, "signatures are out of date")
	}
	if mode := strings.ToLower(status.Mode); mode != "" && mode != "normal" {
		result.Note = "Defender steps back when another antivirus is active; get_host_security_summary names it"
	}
	return result.Object(d)
}

func ago(days int64) string {
	switch {
	case days >= sdk.DefenderNever:
		return "never"
	case days == 0:
		return "within a day"
	}
	return sdk.Count(days, "day") + " ago"
}
