# Workers and the service, for a Temporal and a bucket that you already have: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [worker.yaml, service.yaml]

images:
  - name: unabridged
    newName: registry.example/unabridged
    newTag: 0.3.0

configMapGenerator:
  - name: unabridged
    literals:
      - TEMPORAL_ADDRESS=temporal-frontend.temporal:7233
      - TEMPORAL_NAMESPACE=documents
      - UNABRIDGED_STORE=s3://documents/unabridged
      # For AWS, set AWS_REGION in its place.
      - AWS_ENDPOINT_URL=http://minio.minio:9000
