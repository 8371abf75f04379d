# Alerting rules for a Prometheus that scrapes edged as the job "edged".
groups:
  - name: edged
    rules:
      - alert: BearingCritical
        expr: edged_bearing_stage{stage="critical"} == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.bearing }} is critical."}
      - alert: BearingDegrading
        expr: edged_bearing_stage{stage="degrading"} == 1
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.bearing }} is degrading."}
      - alert: GatewaySilent
        # By the count, since the gateway's clock may be wrong. The range must span three snapshots.
        expr: up{job="edged"} == 0 or increase(edged_readings_total[5m]) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} gives no readings."}
      - alert: BearingUnwatched
        expr: edged_bearing_condition{condition="sensor_fault"} == 1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.bearing }} has no working sensor."}
      - alert: ChannelFaulty
        expr: edged_channel_up == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Channel {{ $labels.channel }} of {{ $labels.bearing }} is faulty."}
      - alert: BrokerUnreachable
        expr: edged_broker_up == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot publish."}
      - alert: DeliveryImpaired
        expr: edged_delivery_troubles > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has messages refused, or shares its name: see edged status."}
      - alert: RelaysNotFollowing
        expr: edged_relays_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The relays of {{ $labels.instance }} do not follow its verdict: see edged status."}
      - alert: StoreNotWritten
        expr: edged_store_up == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot write its disk."}
