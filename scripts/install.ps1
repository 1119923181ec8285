<#
.SYNOPSIS
Installs cordon from the release archive that this script came in, or builds it
with Go from the source tree that this script is in.

.PARAMETER Folder
Where to put it. The default is Programs\Cordon in your local application data.

.PARAMETER AddToPath
Also add that folder to your own PATH.
#>
[CmdletBinding()]
param(
    [string]$Folder = [IO.Path]::Combine([Environment]::GetFolderPath('LocalApplicationData'), 'Programs', 'Cordon'),
    [switch]$AddToPath
)
$ErrorActionPreference = 'Stop'

$name = if ($env:OS -eq 'Windows_NT') { 'cordon.exe' } else { 'cordon' }
$binary = Join-Path $PSScriptRoot $name
if (-not (Test-Path -LiteralPath $binary)) {
    $source = Split-Path $PSScriptRoot
    if (-not (Test-Path -LiteralPath (Join-Path $source 'go.mod'))) { throw "There is neither $name nor its source beside this script." }
    if (-not (Get-Command go -ErrorAction SilentlyContinue)) { throw 'Building Cordon needs Go (https://go.dev/dl); a release archive needs nothing.' }
    Write-Output "Building the modules, then $name. The first time takes a few minutes."
    $cgo, $env:CGO_ENABLED = $env:CGO_ENABLED, '0'
    $experiment, $env:GOEXPERIMENT = $env:GOEXPERIMENT, 'simd'
    try {
        $commit = go -C $source run ./scripts/commit
        go -C $source generate ./runtime/registry
        if ($LASTEXITCODE -eq 0) { go -C $source build -trimpath -ldflags "-X main.commit=$commit" -o "bin/$name" ./cmd/cordon }
        if ($LASTEXITCODE -ne 0) { throw 'The build failed.' }
    } finally {
        $env:CGO_ENABLED = $cgo
        $env:GOEXPERIMENT = $experiment
    }
    $binary = [IO.Path]::Combine($source, 'bin', $name)
}

$Folder = [IO.Directory]::CreateDirectory($ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Folder)).FullName
$target = Join-Path $Folder $name
$draft = Join-Path $Folder "$PID.new.$name"
if ([IO.Directory]::Exists($target)) { throw "$target is a folder." }
try {
    [IO.File]::Copy($binary, $draft, $true)
    $version = & $draft version
    if ($LASTEXITCODE -ne 0) { throw 'This binary does not run here; is the archive for another system?' }
    # Windows cannot overwrite a program that is running, but can rename it.
    if ([IO.File]::Exists($target)) { [IO.File]::Move($target, "$target.$PID.replaced") }
    [IO.File]::Move($draft, $target)
} finally {
    [IO.File]::Delete($draft)
}
# One that is still running goes at the next install.
Get-ChildItem -LiteralPath $Folder | Where-Object Name -Like "$name.*.replaced" | Remove-Item -ErrorAction SilentlyContinue
Write-Output "Installed $version as $target."

if ($AddToPath) {
    # Through the registry, so that entries such as %USERPROFILE%\bin stay as they were written.
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
    if ($entries -notcontains $Folder) { $key.SetValue('Path', ($entries + $Folder) -join ';', 'ExpandString') }
    # Any change through this call makes Explorer read the variables again.
    [Environment]::SetEnvironmentVariable('CORDON_INSTALLING', $null, 'User')
    Write-Output 'It is on your PATH in new terminals.'
} elseif (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $Folder) {
    Write-Output 'That folder is not on PATH; run this again with -AddToPath to add it.'
}
Write-Output 'Next: cordon demo, then cordon install lmstudio --root DIR'
