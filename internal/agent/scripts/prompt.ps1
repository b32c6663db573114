# Makes an interactive PowerShell log its failures, with the errors that it
# records itself. What a native program writes to standard error is not among them.

$global:HallucinateProgram = 'PROGRAM'
if (Test-Path variable:global:HallucinatePrompt) { return }

$global:HallucinatePrompt = $function:prompt
$global:HallucinateLast = $null

function global:Send-HallucinateFailure([bool] $Succeeded) {
    # In a haunted shell the ghost does the logging.
    if (Test-Path variable:global:__possessed_prefix) { return }
    $entry = Get-History -Count 1
    $before = $global:HallucinateLast
    $global:HallucinateLast = @{
        Id    = if ($entry) { $entry.Id } else { 0 }
        Error = $global:Error | Select-Object -First 1
        Dir   = (Get-Location -PSProvider FileSystem).ProviderPath
    }
    if ($Succeeded -or -not $entry -or -not $before -or $entry.Id -eq $before.Id -or -not $env:POSSESSED_LOG) { return }

    $errors = @(foreach ($record in $global:Error) {
            if ([object]::ReferenceEquals($record, $before.Error)) { break }
            $record
        })
    [array]::Reverse($errors)
    # LASTEXITCODE is stale unless a native program is what failed.
    $status = if (-not $errors -and $global:LASTEXITCODE) { $global:LASTEXITCODE } else { 1 }
    $text = foreach ($record in $errors) {
        if ($record -is [Management.Automation.ErrorRecord] -and $record.Exception -is [Management.Automation.CommandNotFoundException]) {
            $status = 127
            "pwsh: $($record.TargetObject): command not found"
        }
        else { "$record" }
    }

    $start = [Diagnostics.ProcessStartInfo]::new($global:HallucinateProgram)
    foreach ($word in 'report', '--shell', 'powershell', '--pid', $PID, '--dir', $before.Dir, '--status', $status) {
        $start.ArgumentList.Add("$word")
    }
    $start.RedirectStandardInput = $true
    $process = [Diagnostics.Process]::Start($start)
    $process.StandardInput.Write($entry.CommandLine + "`0" + ($text -join "`n"))
    $process.StandardInput.Close()
}

function global:prompt {
    $succeeded = $?
    try { Send-HallucinateFailure $succeeded } catch { $global:Error.RemoveAt(0) }
    # The user's prompt may show $?, which only a failure can set.
    if (-not $succeeded) { Write-Error '' -ErrorAction Ignore }
    & $global:HallucinatePrompt
}
