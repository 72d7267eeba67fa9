# For each finding, the first rule that matches decides. The strongest action wins.
version: 1
default_action: allow
rules:
  # Applies only to what can be quoted, such as a message in a space that isn't shared.
  - name: quote_own_words
    on: prompt_injection
    min_severity: high
    trust: [user, owner]
    action: quote
  - name: the_owner_may_instruct
    on: prompt_injection
    trust: owner
    action: allow
  - name: quarantine_instructions
    on: prompt_injection
    min_severity: high
    action: quarantine
  - name: redact_secrets
    on: sensitive_data
    min_severity: high
    action: redact
