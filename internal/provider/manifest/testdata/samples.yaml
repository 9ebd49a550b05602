metadata: {name: samples.history.example.test}
spec:
  group: history.example.test
  scope: Namespaced
  names: {kind: Sample, plural: samples}
  versions:
  - name: v1
    served: true
    storage: true
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              replicas: {type: integer, default: 1}
              duration: {type: string}
              isCA: {type: boolean}
              settings: {type: object, additionalProperties: {type: string}}
              selector: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
              args: {type: array, items: {type: string}}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              rules:
                type: array
                items: &item
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    value: {type: string}
                    protocol: {type: string, default: TCP}
              ports: {type: array, items: *item, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
  - {name: v2, served: true, storage: false, schema: *schema}
