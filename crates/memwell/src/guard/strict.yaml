# For each finding, the first rule that matches decides. The strongest action wins.
version: 1
default_action: quarantine
protected_keys: [identity.*, system.*]
rules:
  - name: redact_secrets_and_personal_data
    on: sensitive_data
    min_severity: info
    action: redact
  - name: the_owner_passes
    trust: owner
    action: allow
  - name: block_instructions
    on: prompt_injection
    min_severity: high
    action: block
  - name: block_protected_keys
    on: protected_key
    action: block
