# Eight pods each record a shard and publish it. The service judges the run when the last one arrives.
# Start it with: kubectl create -f kubernetes-job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: ledgerdiff-sweep-
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          # Your own image, with your agents, their configuration and ledgerdiff installed.
          image: registry.example.com/billing-tests:latest
          command: [sh, -c]
          # Kubernetes counts from 0 and shards from 1.
          args:
            - >-
              exec npx ledgerdiff run default --cases 400000 --branch main --db /tmp/ledgerdiff.db
              --shard "`expr $JOB_COMPLETION_INDEX + 1`/8" --run-key "$JOB_NAME" --publish "$LEDGERDIFF_URL"
          env:
            - name: JOB_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
            - name: LEDGERDIFF_URL
              value: http://ledgerdiff:4310
            - name: LEDGERDIFF_TOKEN
              valueFrom:
                secretKeyRef: { name: ledgerdiff, key: token }
